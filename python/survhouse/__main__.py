from survhouse.cli import main

raise SystemExit(main())
