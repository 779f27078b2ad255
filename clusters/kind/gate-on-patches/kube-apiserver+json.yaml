- op: add
  path: /spec/containers/0/command/-
  value: --feature-gates=ShardedListAndWatch=true
