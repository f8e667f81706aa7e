"""Reads the reports and logs of Vitis HLS, Vivado HLS and Vivado: one file, or a project's folder."""

from dse.reports.files import read_report
from dse.reports.model import Report, ReportError, Solution
from dse.reports.project import read_project

__all__ = ["Report", "ReportError", "Solution", "read_project", "read_report"]
