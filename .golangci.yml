version: "2"
run:
  allow-parallel-runners: true
linters:
  enable: [errorlint, misspell, nilerr, revive, unconvert, unparam, wastedassign]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
        - name: unused-parameter
    staticcheck:
      dot-import-whitelist: # avo is written to be used this way.
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
        - github.com/mmcloughlin/avo/reg
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
