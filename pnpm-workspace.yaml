packages:
  - packages/*
  - apps/*
  - tooling/bench

# koffi serves only the Copilot SDK's in-process mode, which Farhand does not use.
allowBuilds:
  koffi: false

updateNotifier: false
