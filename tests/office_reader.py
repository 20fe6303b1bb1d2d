"""Reads slides and workbooks as their user would."""

import io

import openpyxl
import pandas as pd
from pptx import Presentation


def slides_in(file):
    return list(Presentation(io.BytesIO(file) if isinstance(file, bytes) else file).slides)


def titles(slides):
    return [slide.shapes.title.text for slide in slides]


def shapes(owner):
    """With those in groups."""
    return [inner for each in owner.shapes for inner in (shapes(each) if hasattr(each, "shapes") else [each])]


def texts(slide):
    frames = [each.text_frame for each in shapes(slide) if each.has_text_frame]
    return [frame.text for frame in frames if frame.text] + [
        cell for row in table_rows(slide) for cell in row
    ]


def about(slides, topic):
    return [slide for slide in slides if topic in texts(slide)[:4]]


def charts(slide):
    return [each.chart for each in slide.shapes if getattr(each, "has_chart", False)]


def table_rows(slide):
    tables = [each.table for each in slide.shapes if getattr(each, "has_table", False)]
    return [[cell.text for cell in row.cells] for table in tables for row in table.rows]


def sheet(file, name):
    return pd.read_excel(file, name, header=3, engine="calamine")


def live_cells(file):
    """The formulas and links in a workbook."""
    book = openpyxl.load_workbook(io.BytesIO(file) if isinstance(file, bytes) else file)
    return [
        cell for page in book for row in page.rows for cell in row if cell.data_type == "f" or cell.hyperlink
    ]
