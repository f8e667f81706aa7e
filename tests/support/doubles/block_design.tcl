# A double of Vivado's project mode: tclsh block_design.tcl SCRIPT [ARGUMENT]
#
# It checks that the sources exist, and that each pin below is connected once. Its "routed" design needs
# DOUBLE_PERIOD ns. It knows the commands by their spelling alone, and shows nothing about Vivado itself.
set script [lindex $argv 0]
set argv [lrange $argv 1 end]
incr argc -1

set PINS {
    zynq_ultra_ps_e {M_AXI_HPM0_FPD S_AXI_HP0_FPD maxihpm0_fpd_aclk saxihp0_fpd_aclk}
    processing_system7 {M_AXI_GP0 S_AXI_HP0 M_AXI_GP0_ACLK S_AXI_HP0_ACLK}
    axi_dma {
        S_AXI_LITE M_AXI_MM2S M_AXI_S2MM M_AXIS_MM2S S_AXIS_S2MM
        s_axi_lite_aclk m_axi_mm2s_aclk m_axi_s2mm_aclk axi_resetn
    }
    proc_sys_reset {slowest_sync_clk ext_reset_in}
    smartconnect {S00_AXI M00_AXI aclk aresetn}
}
set OUTPUTS {zynq_ultra_ps_e {ps/pl_clk0 ps/pl_resetn0} processing_system7 {ps/FCLK_CLK0 ps/FCLK_RESET0_N}}
# The pin that a setting adds.
set ADDED {
    {CONFIG.NUM_SI 2} S01_AXI  {CONFIG.NUM_MI 2} M01_AXI  {CONFIG.PSU__USE__IRQ0 1} pl_ps_irq0  {CONFIG.PCW_IRQ_F2P_INTR 1} IRQ_F2P
}
set PLL_MHZ {zcu104 1499.985 zcu102 1499.985 kv260_som 999.99 pynq-z2 1000.0}
set open_pins {}

foreach name {
    set_msg_config update_compile_order create_bd_design apply_bd_automation assign_bd_address save_bd_design
    generate_target make_wrapper wait_on_run open_run report_utilization current_project
    current_fileset
} {proc $name args {}}
foreach name {get_bd_cells get_bd_pins get_bd_intf_pins get_files get_runs get_timing_paths} {
    proc $name word {return $word}
}

proc report_timing_summary args {
    expr {[info exists ::env(DOUBLE_PULSE_WIDTH)] ? "Timing constraints are not met." : "All constraints are met."}
}
proc create_project {force name folder option part} {set ::project $folder/$name; puts "part $part"}
proc get_board_parts args {
    set ::pll_mhz [dict get $::PLL_MHZ [lindex [split [lindex $args end] :] 1]]
    string map {*: xilinx.com: :* :part0:1.1} [lindex $args end]
}
proc add_files {option paths} {
    foreach path $paths {
        set file [open $path]
        append ::verilog [read $file]
        close $file
    }
}

proc create_bd_cell {option type kind what name} {
    if {$type eq "ip"} {
        set ip [lindex [split $what :] 2]
        set pins [dict get $::PINS $ip]
        if {[dict exists $::OUTPUTS $ip]} {set ::outputs [dict get $::OUTPUTS $ip]}
    } else {
        if {![regexp "module $what \\((\[^;\]*);" $::verilog -> ports]} {error "no module $what"}
        set pins {}
        foreach {_ pin} [regexp -all -inline {\m(aclk|aresetn|interrupt|[sm]_axi[sl](?=_))} $ports] {lappend pins $pin}
    }
    foreach pin $pins {dict set ::open_pins $name/$pin 1}
}

proc set_property {key value target} {
    dict for {key value} [expr {$key eq "-dict" ? $value : [list $key $value]}] {
        puts "$key $value"
        if {[string match *_FREQMHZ $key]} {set ::mhz [expr {$::pll_mhz / round($::pll_mhz / $value)}]}
        if {[dict exists $::ADDED "$key $value"]} {dict set ::open_pins $target/[dict get $::ADDED "$key $value"] 1}
    }
}

proc connect pin {
    if {![dict exists $::open_pins $pin]} {error "$pin is unknown, or connected already"}
    dict unset ::open_pins $pin
}
proc connect_bd_intf_net {from to} {connect $from; connect $to}
proc connect_bd_net {from to} {
    if {$from eq "core/interrupt"} {
        connect $from
    } elseif {$from ni [list {*}$::outputs resets/peripheral_aresetn]} {
        error "$from drives nothing"
    }
    if {[regexp -nocase {clk0$} $from] != [regexp -nocase {clk$} $to]} {error "$from cannot drive $to"}
    connect $to
}
proc validate_bd_design {} {
    if {[dict size $::open_pins]} {error "not connected: [dict keys $::open_pins]"}
}

proc launch_runs args {
    foreach path {.runs/impl_1/system_wrapper.bit .gen/sources_1/bd/system/hw_handoff/system.hwh} {
        file mkdir [file dirname $::project$path]
        close [open $::project$path w]
    }
}
proc get_property {key target} {
    switch -glob $key {
        *_ACT_*FREQMHZ {return $::mhz}
        PROGRESS {return 100%}
        SLACK {expr {$target eq "-hold" ? 0.01 : 1000 / $::mhz - $::env(DOUBLE_PERIOD)}}
        default {error "unknown property $key"}
    }
}

source $script
