# yaml-language-server: $schema=../scenario.schema.json
# Every setting at its default. `shardbench bench --dry-run` prints them.
{}
