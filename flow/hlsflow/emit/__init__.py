"""Writes the scheduled graph as Verilog, and its report."""
