# Attaches the packages to the release of a version tag.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  packages:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go run ./cmd/release -version "$GITHUB_REF_NAME"
      - name: Try the Linux package without Go or npm
        run: |
          tar -xzf .dist/*_linux_amd64.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          cd "$RUNNER_TEMP"
          env -i PATH= ./shardbook init trial
          env -i PATH= ./shardbook build --strict trial
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" .dist/* --clobber
          else
            gh release create "$GITHUB_REF_NAME" .dist/* --verify-tag --generate-notes
          fi
