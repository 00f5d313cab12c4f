"""Turns the HLS sources into libraries, Verilog and simulators, each once."""
