"""The options that say how files are read."""

import argparse


def add_file_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("reading files")
    add = group.add_argument
    add("--column", metavar="HEADING", help="the sample sheet's column of classes")
    add("--samples", metavar="HEADING", help="the sample sheet's column of sample names")
    add("--names", metavar="HEADING", help="the matrix's column of row names")
    add(
        "--columns",
        metavar="PATTERN",
        action="append",
        default=[],
        help='read only these columns of a matrix, as in "LFQ intensity *"; may be repeated',
    )
    add("--gene-map", metavar="FILE", help="a table that translates gene names")
    add("--collapse", metavar="HOW", help="combine repeated genes: mean, median, max, sum or first")
    add("--decimal", metavar="MARK", help="'.' or ',', where a file leaves it in doubt")
    add("--encoding", metavar="NAME", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    add(
        "--sheet",
        metavar="NAME",
        help="the matrix's sheet in a workbook, object in an rda, or layer in an h5ad",
    )
    add("--labels-sheet", metavar="NAME", help="like --sheet, for LABELS")
    add("--transpose", action="store_true", help="every matrix has its samples in rows")
    return group
