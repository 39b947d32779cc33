version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, lll, unconvert, unparam, wastedassign]
  settings:
    # Imports run downwards: cmd, demo, model, and then the packages that know nothing of models.
    depguard:
      rules:
        below-the-models:
          files: ["!$test", "!**/cmd/gnn/**", "!**/demo/**", "!**/model/**", "!**/examples/**", "!**/bench/**"]
          deny:
            - pkg: github.com/gnn/gnn/model
            - pkg: github.com/gnn/gnn/demo
    lll:
      line-length: 120
      tab-width: 1
  exclusions:
    rules:
      # A struct tag cannot be broken across lines.
      - linters: [lll]
        source: '`[a-z]+:".*"`( //.*)?$'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
