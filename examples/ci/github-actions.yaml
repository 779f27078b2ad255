# Copy to .github/workflows/ in a repository that has shardbench as a dev dependency. The job fails unless the verdict
# is a pass, and keeps the report either way.
name: shardbench
on: [pull_request, workflow_dispatch]
permissions:
  contents: read

jobs:
  bench:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      SCENARIO: standard # or the path of your own
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # With Go, shardbench builds kube-apiserver and etcd from its pins.
      - uses: actions/setup-go@v5
        with:
          go-version: '1.26'
          cache: false
      - uses: actions/cache@v4
        with:
          path: ~/.cache/shardbench
          key: shardbench-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('package-lock.json') }}
      - run: npm ci

      # 0 pass, 1 fail, 2 bad input, 3 inconclusive, 4 invalid, 5 could not run. Do not retry until it passes: an
      # inconclusive report says how many trials a fresh run needs.
      - name: Compare the arms
        run: npx --no shardbench bench "$SCENARIO" --out shardbench-results

      - name: Show the report
        if: always()
        run: find shardbench-results -name report.md -exec cat {} + >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shardbench-report
          path: shardbench-results
