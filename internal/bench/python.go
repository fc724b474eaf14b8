package main

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed baselines/*.py
var baselines embed.FS

// python runs the baselines, which have been copied into scratch.
type python struct {
	interpreter, scratch string
	threads              int
}

// withTorch returns a copy that uses the interpreter of -torch.
func (py python) withTorch() python {
	py.interpreter = cmp.Or(*torchInterpreter, py.interpreter)
	return py
}

// run runs a script and decodes the JSON that it prints into report.
func (py python) run(ctx context.Context, report any, script string, args ...any) error {
	cmd := exec.CommandContext(ctx, py.interpreter, filepath.Join(py.scratch, "baselines", script))
	for _, arg := range args {
		cmd.Args = append(cmd.Args, fmt.Sprint(arg))
	}
	cmd.Env = os.Environ()
	for _, library := range []string{"OPENBLAS", "OMP", "MKL", "NUMBA"} {
		cmd.Env = append(cmd.Env, fmt.Sprintf("%s_NUM_THREADS=%d", library, py.threads))
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s: %w (-python and -torch name the interpreters)\n%s", script, err, &stderr)
	}
	return json.Unmarshal(stdout, report)
}
