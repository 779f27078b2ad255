# yaml-language-server: $schema=../scenario.schema.json
# What `shardbench loadtest` runs by default: few enough objects that thousands of lists take minutes.
objects: { count: 300 }
wire: { pageSize: 100 }
trials: 5
steadySeconds: 3
