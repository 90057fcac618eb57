{{ input_table('stays') }}
