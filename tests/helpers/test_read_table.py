import json
import os
import unicodedata
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_allclose
from openpyxl import Workbook
from pandas.testing import assert_frame_equal

from pca_helpers import InputError, pca, read_table
from pca_helpers.reading import cells

PLAIN = "town,rain,change\nBrest,1210.5,-2\nSète,640.25,3\nNîmes,,4\n"
TABLE = pd.DataFrame(
    {"town": ["Brest", "Sète", "Nîmes"], "rain": [1210.5, 640.25, nan], "change": [-2, 3, 4]}
)
HEADER, BODY = PLAIN.split("\n", 1)
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, **options):
        path = tmp_path / "données.dat"
        if isinstance(content, dict):
            book = Workbook()
            for name, rows in content.items():
                sheet = book.create_sheet(name)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return save_and_read


SAME_TABLE = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1210", "1.210"),
    "thousands spaces": EUROPEAN.replace("1210", "1\u202f210"),
    "thousands commas": PLAIN.replace("1210.5", '"1,210.5"'),
    "currency and minus signs": PLAIN.replace("1210", "€1210").replace("-", "−"),
    "exponent": PLAIN.replace("1210.5", "1.2105E+03"),
    "aligned": "town   rain  change\nBrest 1210.5  -2\nSète  640.25   3\nNîmes     NA   4\n",
    "Markdown": "|town|rain|change|\n|:--|---|--:|\n"
    + "".join(f"|{row}|\n" for row in BODY.replace(",", "|").split()),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "separate accents": unicodedata.normalize("NFD", PLAIN),
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "title": "Rain in France, 2024\n\n" + PLAIN,
    "padded title": "Rain in France,,\n,,\n" + PLAIN,
    "comments": "# made in May, by hand, twice\n# rain, change in mm\n" + PLAIN,
    "group names": "Place,Values,\n" + PLAIN,
    "units": f"{HEADER}\n,mm,%\n{BODY}",
    "empty rows": PLAIN.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{row},\n" for row in PLAIN.split()),
    "footnotes": PLAIN + "\nSource: simulated, 2024\n* provisional\n",
    "padded footnotes": PLAIN + "Note: simulated,,\n",
    **{
        gap: PLAIN.replace(",,", f",{gap},")
        for gap in ("NA", "n/a", "#N/A", "NULL", "..", ":", "-", "?")
    },
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table_however_it_was_saved(read, content):
    assert_frame_equal(read(content), TABLE)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(*[st.floats(allow_infinity=False)] * 2), max_size=5),
    st.sampled_from([",.", ";,", "\t,", "\t.", "|."]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_every_float_comes_back_exactly(tmp_path_factory, rows, marks, encoding):
    table = pd.DataFrame([*rows, (0.5, 0.25)], columns=["größe", "b c"]).rename(index="r{}".format)
    path = tmp_path_factory.mktemp("floats") / "table.csv"
    table.to_csv(path, sep=marks[0], decimal=marks[1], encoding=encoding)
    assert_frame_equal(read_table(path), table, check_exact=True)


def test_a_long_file_is_checked_in_every_row(read):
    rows = ["1.5,2"] * 20_000
    assert read("\n".join(["a,b", *rows])).sum().tolist() == [30_000, 40_000]
    rows[7] = "1.5,two"
    with pytest.raises(InputError, match="row 9 holds 'two'"):
        read("\n".join(["a,b", *rows]))


@pytest.mark.parametrize(
    "content", ['"","a","b"\n"x y",1,NA\n"z",2,3\n', '"a" "b"\n"x y" 1 NA\n"z" 2 3\n']
)
def test_rs_row_names_become_the_index(read, content):
    assert_frame_equal(read(content), pd.DataFrame({"a": [1, 2], "b": [nan, 3]}, ["x y", "z"]))


def test_the_world_banks_layout(read):
    table = read(
        '"Data Source","Simulated",\n\n"Last Updated Date","2024-06-28",\n\n'
        '"Country Name","Code","Indicator Name","1960","1961",\n'
        '"Aruba","AW","GDP","","",\n"Korea, Rep.","KR","GDP","1","2.5",\n'
        '"Namibia","NA","GDP (current US$, at the market prices of the year 2010)","","",\n',
        index="Code",
    )
    assert list(table.index) == ["AW", "KR", "NA"]
    assert table.loc["KR", ["Country Name", "1960", "1961"]].tolist() == ["Korea, Rep.", 1, 2.5]


@pytest.mark.parametrize(
    "content",
    [
        "n,a,b\nx,1,2\ny,3,4\nSaint Vincent and the Grenadines,,\n",
        "n,a,b\n\nx,NA,NA\ny,3,4\nz,5,6\n",
        "#id,a,b\nx,NA,NA\ny,3,4\nz,5,6\n",
        "a,b\nNA,NA\n3,4\n5,6\n",
        "a,b\n-,-\n3,4\n5,6\n",
        "a,b\nrefused,refused\n3,4\n5,6\n",
        "body height\n1.5\n2.5\n3.5\n",
    ],
)
def test_a_row_without_values_is_still_a_row(read, content, capsys):
    table = read(content, missing="refused")
    assert len(table) == 3
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (SAME_TABLE["title"], "row 1, as a title: 'Rain in France'"),
        (SAME_TABLE["footnotes"], "rows 6 to 7, as notes: 'Source: simulated'"),
        (SAME_TABLE["units"], "row 2, as units: 'mm'"),
        (SAME_TABLE["Windows"], "Read as cp1252"),
        (PLAIN + "Total,1850.75,5\n", "Row 5 is called 'Total'"),
        (PLAIN + "Moyenne,616.9,5\n", "Row 5 is called 'Moyenne'"),
        (PLAIN.replace(",3", ""), "end early, so their last values are missing: 3"),
    ],
)
def test_whatever_is_left_out_or_assumed_is_said(read, content, note, capsys):
    read(content)
    assert note in capsys.readouterr().out


def test_codes_and_dates_stay_text(read):
    row = ["01234", "12345678901234567891", "05/01/2024", "TRUE", "None"]
    table = read(f"zip,id,day,ok,pet,n\n{','.join(row)},1\n90210,2,05.01.2024,FALSE,cat,2\n")
    assert table.iloc[0].tolist() == [*row, 1]


def test_options(read):
    assert read("a,b\n-999.0,1\nRefused,2\n3,4\n", missing=[-999, "refused"])["a"].count() == 1
    assert read("a;b\n1.234;1\n", decimal=",").loc[0, "a"] == 1234
    assert read("a;b\n1.234;1\n", decimal=".").loc[0, "a"] == 1.234
    models = "model,a\n911,1\n944,2\nBoxster,3\n"
    assert list(read(models, text="model")["model"]) == ["911", "944", "Boxster"]
    assert list(read(models, index="model").index) == ["911", "944", "Boxster"]
    assert read("1,2\n3,4\n", header_row=0).to_dict("list") == {"V1": [1, 3], "V2": [2, 4]}
    assert list(read("400,410\n3,4\n", header_row=1)) == ["400", "410"]
    assert read("n,a\nŁódź,1\n".encode("cp1250"), encoding="cp1250").loc[0, "n"] == "Łódź"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("640.25", "dry"), r"'rain'.*row 3 holds 'dry'.*missing=\['dry'\]"),
        ("n,a\nv,no data\nw,no data\nx,no data\ny,1\nz,2\n", "row 2 holds 'no data'"),
        (PLAIN.replace(",3", ",(3)"), r"row 3 holds '\(3\)'"),  # a negative, or a footnote's mark?
        (PLAIN.replace(",3", ",3 p"), "row 3 holds '3 p'"),
        (PLAIN.replace(",3", ",3%"), "row 3 has a % sign"),
        (EUROPEAN.replace(";3", ";3.5"), "row 3 holds '3.5'.*decimal mark"),
        ("a;b\n1.234;1\n", "'1.234' in column 'a', row 2.*decimal="),
        ('a,b\n"1,234",1\n', "'1,234' in column 'a', row 2.*decimal="),
        (PLAIN.replace("Sète", "Sète, Hérault"), "Row 3 has more cells"),
        ('a,b,n\n1,2,"x\n3,4,y\n5,6,z\n', "row 2.*quote"),
        (PLAIN.replace("Brest", "Brest, Finistère, France"), "Row 2 has more cells"),
        (PLAIN.replace("change", "rain"), "called 'rain'"),
        (PLAIN + PLAIN, "row 5 holds 'rain'"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "header_row=0"),
        (HEADER, "no data below"),
        ("", "is empty"),
        (",,\n", "is empty"),
        ("<!DOCTYPE html>\n<p>Sign in</p>", "not a table"),
        ('[\n  {"a": 1, "b": 2}\n]', "not a table"),
        (b"\x1f\x8b\x08\x00\x00", "unpack"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        ({"One": [["a"], [1]], "Two": [["a"], [2]]}, "sheet=.*'One', 'Two'"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_the_place_and_the_fix(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_an_absent_file_an_unknown_column_and_a_file_over_the_limit(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="notebook's folder"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match=r"No column is called 'city'\. There are 'town'"):
        read(PLAIN, index="city")
    monkeypatch.setattr(cells, "MAX_FILE_MB", 1e-5)
    with pytest.raises(InputError, match="read_csv"):
        read(PLAIN)


@pytest.mark.filterwarnings("error")
def test_a_workbooks_only_filled_sheet_with_dates_and_numbers_saved_as_text(read):
    table = read({"Data": [["day", 2020, "b"], [date(2024, 1, 5), 1.5, "2,5"], [None, "#N/A", 3]]})
    expected = pd.DataFrame({"day": ["2024-01-05", None], "2020": [1.5, nan], "b": [2.5, 3]})
    assert_frame_equal(table, expected)


def test_a_workbook_laid_out_like_the_happy_planet_index(read):
    names = [None, "HPI Rank", "Country", "Average Life \nExpectancy", "Population", "GINI index"]
    gini = ["Data unavailable", "Data unavailable", 28.5, "Data unavailable", 41]
    rows = [[None, i, f"Land {i}", 60.5 + i, 10**i, value] for i, value in enumerate(gini)]
    sources = [[None, None, "Data Sources "], [], [None, None, "GINI", "2012 data, or nearest"]]
    sheet = [[], [None, "Complete dataset"], [], [], [], names, *rows, [], [], *sources]
    book = {"Title Page": [["Simulated"]], "Complete HPI data": sheet}
    with pytest.raises(InputError, match=r"'GINI index'.*row 7.*missing=\['Data unavailable'\]"):
        read(book, sheet="Complete HPI data")
    for which in ("complete hpi data", 2):
        table = read(book, sheet=which, missing="Data unavailable", index="Country")
        assert list(table) == ["HPI Rank", "Average Life Expectancy", "Population", "GINI index"]
        assert_allclose(table["GINI index"], [nan, nan, 28.5, nan, 41])


@pytest.mark.skipif(
    "HPI_WORKBOOK" not in os.environ, reason="set HPI_WORKBOOK to hpi-data-2016.xlsx"
)
def test_the_publishers_workbook_gives_rs_table():
    r = json.loads(
        (Path(__file__).parents[1] / "reference/happyplanet_published.json").read_bytes()
    )
    path = os.environ["HPI_WORKBOOK"]
    table = read_table(path, sheet="Complete HPI data", missing="Data unavailable", index="Country")
    assert table.shape == (140, 13)
    fit = pca(table.iloc[:, [2, 3, 4, 5, 6, 10, 11, 12]].dropna())
    assert fit.n == r["n"]
    assert_allclose(fit.sdev, r["sdev"], rtol=1e-9)
    assert_allclose(np.abs(fit.loadings.T @ r["rotation"]), np.eye(8), atol=1e-9)
