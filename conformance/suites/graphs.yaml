# Random graphs of 2 to 50 operators.
format_version: 1
kind: graphs
count: 100000
