"""One peer's work as a whole process: python peers.py TASK ARGUMENT…"""

import os
import re
import sys


def read(source):
    import pandas

    orders = pandas.read_excel(source, "Orders")
    print(f"{len(orders)},{orders['cents'].sum()}")


def write(source, target):
    import pandas

    orders = pandas.read_csv(source, parse_dates=["ordered_on"])
    orders.to_excel(target, sheet_name="Orders", index=False, engine="xlsxwriter")


def group(source, target):
    import pandas

    orders = pandas.read_csv(source, parse_dates=["ordered_on"])
    totals = orders.groupby(["region", "product"], as_index=False).agg(
        orders=("id", "size"), cents=("cents", "sum"), latest=("ordered_on", "max")
    )
    totals.to_excel(target, sheet_name="Orders", index=False, engine="xlsxwriter")


def starter(workbook, source):
    import pandas

    orders = pandas.read_csv(source, parse_dates=["ordered_on"])
    large = orders[orders["amount"] >= 10].merge(pandas.read_excel(workbook, "Targets"))
    totals = large.groupby("region", as_index=False).agg(
        orders=("amount", "size"), sales=("amount", "sum"), target=("target", "first"), last_order=("ordered_on", "max")
    )
    totals.insert(4, "difference", totals["sales"] - totals["target"])
    with pandas.ExcelWriter(workbook, engine="openpyxl", mode="a", if_sheet_exists="replace") as writer:
        totals.sort_values("sales", ascending=False).to_excel(writer, sheet_name="Report", index=False)


def steps(count):
    import sqlite3

    import luigi

    database = sqlite3.connect(":memory:")

    class Step(luigi.Task):
        number = luigi.IntParameter()

        def requires(self):
            return Step(self.number - 1) if self.number > 1 else None

        def output(self):
            return luigi.LocalTarget(f"targets/{self.number}")

        def run(self):
            before = 0
            if self.number > 1:
                with self.input().open() as source:
                    before = int(source.read())
            with self.output().open("w") as target:
                target.write(str(database.execute("select ? + 1", [before]).fetchone()[0]))

    sys.setrecursionlimit(10 * int(count) + 1000)
    last = Step(int(count))
    luigi.build([last], local_scheduler=True, log_level="ERROR")
    with last.output().open() as result:
        print(result.read())


globals()[sys.argv[1]](*sys.argv[2:])
if sys.platform == "linux":
    with open("/proc/self/status") as status:
        os.write(3, re.search(r"VmHWM:\s*(\d+)", status.read())[1].encode())
