# kiln++, the plugin and the kiln command, driven as a user drives them.
kiln_run_lines(compiler *.test)
