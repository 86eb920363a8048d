name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages. Tests look for processes that have ended, so something must reap those.
    container:
      image: node:26
      options: --init --shm-size 1g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
        env:
          INSTALL_FROM_GIT: yes

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          check-latest: true
          cache: npm
      - name: Add the loopback address that tests of TLS use
        if: runner.os == 'macOS'
        run: sudo ifconfig lo0 alias 127.0.0.2
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
