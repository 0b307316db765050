#!/bin/sh
# Stands in for a tool: its version is in the file `banner` beside it, and its argument is a script.
case $1 in
-V | --version) cat "$(dirname "$0")/banner" ;;
*) eval "$1" ;;
esac
