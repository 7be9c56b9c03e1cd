"""The ways in which people and their tools save a file."""

import bz2
import csv
import gzip
import io
import lzma
import tarfile
import zipfile

from wvtui.engine.io.compression import compressing


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def zstd(content):
    with compressing(buffer := io.BytesIO(), ".zst") as file:
        file.write(content)
    return buffer.getvalue()


PACKINGS = {
    "plain": bytes,
    "gz": lambda content: gzip.compress(content, mtime=0),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstd,
    "zip": lambda content: zipped({"x": content}),
    "tar": lambda content: tarred({"x": content}),
    "tar.gz": lambda content: gzip.compress(tarred({"x": content}), mtime=0),
    "tar.zst": lambda content: zstd(tarred({"x": content})),
}


def by_pandas(method, **options):
    def save(names, rows):
        import pandas

        getattr(pandas.DataFrame(list(rows), columns=names), method)(
            buffer := io.BytesIO(), **options
        )
        return buffer.getvalue()

    return save


def by_r(separator, *, row_names=True, corner=False, escape='\\"', decimal="."):
    """`write.table` by default; with a corner and doubled quotes, `write.csv`."""

    def cell(value):
        if isinstance(value, str):
            return '"' + value.replace('"', escape) + '"'
        return str(value).replace(".", decimal)

    def save(names, rows):
        body = ([str(number), *row] if row_names else row for number, row in enumerate(rows, 1))
        lines = [[""] * corner + names, *body]
        return "".join(separator.join(map(cell, line)) + "\n" for line in lines).encode()

    return save


def by_spreadsheet(separator, encoding="utf-8", line_end="\r\n", title=False, gaps=False):
    def save(names, rows):
        text, empty = io.StringIO(), [""] * len(names)
        writer = csv.writer(text, delimiter=separator, lineterminator="\r\n")
        writer.writerows([["My study", *empty[1:]], empty] * title + [names])
        for row in rows:
            decimal = "," if separator == ";" else "."
            writer.writerow([str(c).replace(".", decimal) if type(c) is float else c for c in row])
            text.write("\r\n" * gaps)
        writer.writerows([empty] * 2 * gaps)
        return text.getvalue().replace("\r\n", line_end).encode(encoding)

    return save


TABLE_FORMS = {
    "pandas csv": by_pandas("to_csv"),
    "pandas csv without index": by_pandas("to_csv", index=False),
    "pandas tsv": by_pandas("to_csv", sep="\t"),
    "xlsx": by_pandas("to_excel", index=False),
    "xlsx with an index and a margin": by_pandas("to_excel", startrow=2, startcol=1),
    "parquet": by_pandas("to_parquet"),
    "json by columns": by_pandas("to_json"),
    **{
        f"json {orient}": by_pandas("to_json", orient=orient)
        for orient in ("records", "split", "index")
    },
    "json lines": by_pandas("to_json", orient="records", lines=True),
    "write.table": by_r(" "),
    "write.table with tabs": by_r("\t"),
    "write.table without row names": by_r(" ", row_names=False),
    "write.csv": by_r(",", corner=True, escape='""'),
    "write.csv2": by_r(";", corner=True, escape='""', decimal=","),
    "excel csv": by_spreadsheet(",", "utf-8-sig"),
    "german excel": by_spreadsheet(";", "cp1252"),
    "unicode text": by_spreadsheet("\t", "utf-16"),
    "old mac": by_spreadsheet(",", line_end="\r"),
    "bars": by_spreadsheet("|", line_end="\n"),
    "a title": by_spreadsheet(",", title=True),
    "a title and empty rows": by_spreadsheet(";", title=True, gaps=True),
}
"""Each saves a header and rows as bytes."""
