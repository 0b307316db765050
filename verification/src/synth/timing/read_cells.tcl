# Older versions of OpenSTA cannot read a compressed library.
proc read_cells {library} {
    if {[file extension $library] ne ".gz"} {
        return [read_liberty $library]
    }
    set packed [zlib push gunzip [open $library rb]]
    set plain [file tempfile name]
    fconfigure $plain -translation binary
    fcopy $packed $plain
    close $packed
    close $plain
    try { read_liberty $name } finally { file delete $name }
}
