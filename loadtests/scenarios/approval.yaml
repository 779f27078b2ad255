# yaml-language-server: $schema=../scenario.schema.json
# Lists as client-go sends them, and steady phases that outlast the server's one-minute bookmark interval.
wire: { list: streaming, gzip: true }
steadySeconds: 75
