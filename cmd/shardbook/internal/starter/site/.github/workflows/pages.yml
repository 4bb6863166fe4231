# Publishes this site. Once, in the repository's settings, set Pages > Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

env:
  # What "go install" is given. Pin a tag or commit here, or name your fork.
  SHARDBOOK: github.com/shardbook/shardbook/cmd/shardbook@latest

permissions:
  contents: read

concurrency:
  group: pages-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
        # with: { fetch-depth: 0 }   # last_changed in site.toml needs the whole history
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install "$SHARDBOOK"
      - run: shardbook check --format github
      - id: pages
        if: github.event_name != 'pull_request'
        uses: actions/configure-pages@v6
      - if: github.event_name != 'pull_request'
        run: shardbook build --base-url "$BASE_URL"
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
      - if: github.event_name != 'pull_request'
        uses: actions/upload-pages-artifact@v5
        with:
          path: public
          include-hidden-files: true

  deploy:
    if: github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
