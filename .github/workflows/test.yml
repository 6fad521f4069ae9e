name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The rest of the suite needs bubblewrap, POSIX signals or a POSIX shell.
  PORTABLE_TESTS: >-
    tests/launcher/test_packages.py tests/launcher/test_install.py
    tests/host/test_routes.py tests/host/test_store.py

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Allow the user namespaces that bubblewrap needs
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Linters, type checkers and all tests
        if: runner.os == 'Linux'
        run: scripts/test

      - name: Installing, the main job, routes and the store
        if: runner.os != 'Linux'
        run: python scripts/bootstrap.py test ${{ env.PORTABLE_TESTS }}

      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ matrix.system }}
          path: test-results
          if-no-files-found: ignore
