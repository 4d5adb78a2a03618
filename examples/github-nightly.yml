# A GitHub Actions workflow for a library's own repository. Copy it to .github/workflows/, and set the repository
# variables LARK_REPOSITORY (OWNER/NAME) and LARK_REF. docs/nightly.md explains it.
name: Verify kernels

on:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:

concurrency: verify-kernels

permissions:
  contents: read
  actions: read
  security-events: write

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with: {path: library, persist-credentials: false}
      - uses: actions/checkout@v4
        id: lark
        with:
          repository: ${{ vars.LARK_REPOSITORY }}
          ref: ${{ vars.LARK_REF }}
          path: lark
          persist-credentials: false

      - name: Let the sandbox make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - name: Restore the toolchain
        id: toolchain
        uses: actions/cache/restore@v4
        with:
          key: lark-toolchain-${{ steps.lark.outputs.commit }}
          path: |
            ~/.cache/lark/envs
            ~/.cache/lark/ccache
            lark/lean/.lake
      - name: Build LARK
        run: lark/lark --version
      - uses: actions/cache/save@v4
        if: steps.toolchain.outputs.cache-hit != 'true'
        with:
          key: ${{ steps.toolchain.outputs.cache-primary-key }}
          path: |
            ~/.cache/lark/envs
            ~/.cache/lark/ccache
            lark/lean/.lake

      - name: Restore the proofs and last night's results
        id: results
        uses: actions/cache/restore@v4
        with:
          key: lark-results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: lark-results-
          path: ~/lark-results

      - name: Verify
        run: >
          lark/lark verify lark/suites/vllm.yaml --library vllm=library
          --cache-dir ~/lark-results --baseline last --report report

      # Without this `if`, only a night that passes becomes the baseline, and a regression fails until it is mended.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          key: ${{ steps.results.outputs.cache-primary-key }}
          path: ~/lark-results

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('report/index.html') != '' }}
        with: {name: lark-report, path: report}
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() && hashFiles('report/results.sarif') != '' }}
        with: {sarif_file: report/results.sarif, checkout_path: "${{ github.workspace }}/library", category: lark}
