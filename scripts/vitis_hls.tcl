# Vitis HLS, for any one core. `vitis-run` passes no arguments to a script, so the launcher writes
# a run.tcl that sets these variables and then sources this file:
#
#   core        the top function; its sources are $hls_root/$core/$core.cpp and ${core}_tb.cpp
#   hls_root    the include root
#   tables      a folder with the tables for this flow's pipeline depths, which is searched first
#   defines     preprocessor names
#   part        the device
#   period_ns   the clock
#   vectors     the testbench's input, as an absolute path
#   steps       any of csim, csynth, export and cosim, in that order

proc open_core {} {
    global core hls_root tables defines part period_ns

    set flags "-std=c++14 -I$tables -I$hls_root"
    foreach name $defines {
        append flags " -D$name"
    }
    open_project -reset project
    set_top $core
    add_files [file join $hls_root $core $core.cpp] -cflags $flags
    add_files -tb [file join $hls_root $core ${core}_tb.cpp] -cflags $flags
    open_solution -reset solution1 -flow_target vivado
    set_part $part
    create_clock -period $period_ns

    # As in the open flow, a loop is pipelined only where the source says so.
    config_compile -pipeline_loops 0
    # The drivers write 64-bit addresses, of buffers that start on a beat.
    config_interface -m_axi_addr64=true
    config_interface -m_axi_alignment_byte_size 16
    # The monitor resets a core between two bursts, so the reset must not be delayed.
    config_rtl -register_reset_num 0
}

proc run_step {step} {
    global vectors

    switch -- $step {
        csim    { csim_design -argv $vectors }
        csynth  { csynth_design }
        export  { export_design -format ip_catalog -rtl verilog }
        cosim   { cosim_design -rtl verilog -argv $vectors }
        default { error "unknown step $step" }
    }
}

# Without an explicit exit the tool would wait at its prompt.
if {[catch {
    open_core
    foreach step $::steps {
        run_step $step
    }
} message]} {
    puts "ERROR: $::core: $message"
    exit 1
}
exit 0
