# A double of Vivado's IP packager: tclsh packager.tcl SCRIPT
#
# It checks that the sources exist, and infers interfaces from the top's ports. It prints each property that the
# saved IP has. It knows the commands by their spelling alone, and shows nothing about Vivado itself.
set ALLOWED {
    fileset {top} core {name display_name description}
    register {address_offset size access description} field {bit_offset bit_width description}
}
set interfaces {}
set lines {}

proc create_project {force name folder option part} {lappend ::lines "part $part"}
proc current_fileset {} {return fileset}
proc update_compile_order args {}
proc close_project {} {}
proc add_files {option paths} {
    foreach path $paths {
        set file [open $path]
        append ::verilog [read $file]
        close $file
    }
}
proc set_property {key value target} {
    if {$key ni [dict get $::ALLOWED [lindex $target 0]]} {error "$target has no property $key"}
    if {$key eq "access" && $value ni {read-only write-only read-write}} {error "no access $value"}
    if {$key eq "top"} {set ::top $value}
    lappend ::lines "$target $key $value"
}

namespace eval ipx {
    proc package_project args {
        if {![regexp "module $::top \\((\[^;\]*);" $::verilog -> ports]} {error "no module $::top"}
        foreach {_ name} [regexp -all -inline {\m(aclk|aresetn|interrupt|[sm]_axi[sl](?=_))} $ports] {
            dict set ::interfaces $name 1
        }
        set ::root [lindex $args [lsearch $args -root_dir]+1]
    }
    proc current_core {} {return core}
    proc get_bus_interfaces {name option core} {dict keys $::interfaces $name}
    proc get_memory_maps {name option core} {dict keys $::interfaces $name}
    proc get_address_blocks {option map} {expr {$map eq "s_axil" ? "block" : ""}}
    proc associate_bus_interfaces {option name option clock core} {lappend ::lines "clock $name $clock"}
    proc add_register {name block} {expr {$block eq "block" ? "register $name" : [error "no address block"]}}
    proc add_field {name register} {list field [lindex $register 1].$name}
    proc create_xgui_files core {}
    proc update_checksums core {}
    proc check_integrity core {return 1}
    proc save_core core {
        file mkdir $::root
        close [open $::root/component.xml w]
        puts [join $::lines \n]
    }
}

source [lindex $argv 0]
