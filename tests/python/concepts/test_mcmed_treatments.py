"""What MC-MED's orders allow, on files written by hand."""

import survhouse
from handmade import clock, rows, write_raw

at = clock("2290-03-04 05:00:00", "%Y-%m-%dT%H:%M:%SZ")
ORDERS = [
    (1, "Medications", "NOREPINEPHRINE 4 MG/250 ML", 0.5, 1.5),
    (1, "Medications", "CEFTRIAXONE 1 G IVPB", 2.5, 0.5),  # ordered after it was given
    (2, "Medications", "VANCOMYCIN IVPB", 0.5, None),
    (2, "Medications", "EPINEPHRINE 1 MG/ML INJ SOLN", 0.5, 0.5),
    (2, "Medications", "LIDOCAINE-EPINEPHRINE 1 % INFUSION", 0.5, 0.5),
    (2, "Lab", "VANCOMYCIN TROUGH", 0.5, 0.5),
]


def test_a_drug_counts_from_its_first_dose(tmp_path):
    visits = [
        {"CSN": n, "MRN": n, "Age": 50, "Arrival_time": at(0), "Dispo_time": at(9), "Departure_time": at(10)}
        for n in (1, 2)
    ]
    orders = [
        {
            "CSN": n,
            "Order_type": kind,
            "Procedure_name": name,
            "Order_time": at(ordered),
            "First_admin_time": at(given),
        }
        for n, kind, name, ordered, given in ORDERS
    ]
    raw = write_raw(tmp_path / "raw", "mcmed", {"visits": visits, "orders": orders})
    survhouse.build("mcmed", raw, {"treatments": True}, home=tmp_path)

    hours = "list(hour order by hour) filter ({} = 1), count({})"
    both = ", ".join(hours.format(name, name) for name in ("vasopressor", "antibiotic"))
    assert rows("mcmed", tmp_path, f"select {both} from state group by stay_id order by stay_id") == [
        ([2, 3, 4, 5, 6, 7], 11, [3, 4, 5, 6, 7, 8, 9, 10], 11),
        (None, 11, None, 11),
    ]
    rejected = "select code, rejection from input_treatments where rejection is not null order by all"
    assert rows("mcmed", tmp_path, rejected) == [
        ("antibiotic", "not_given"),
        ("epinephrine_rate", "not_an_infusion"),
    ]
