# The real replication against the live archives, to learn when an address or a figure changes.
name: Replicate

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  replicate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -c constraints.txt .
      - run: mirlib fetch
      # A failed download must not hide the notebooks that do not need it.
      - if: ${{ !cancelled() }}
        run: mirlib run --full --out live --jobs 2
      - name: Fail if a verdict differs from the committed one
        if: ${{ !cancelled() }}
        shell: python
        run: |
          import pandas as pd
          committed, live = (pd.read_csv(f"{folder}/claims.csv", index_col="id") for folder in ("reports", "live"))
          both = committed[["ours", "verdict"]].join(live[["ours", "verdict"]], rsuffix="_live")
          changed = both[both["verdict"] != both["verdict_live"]]
          raise SystemExit(changed.to_string() if len(changed) else 0)
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: replication
          path: live
