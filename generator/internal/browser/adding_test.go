package browser_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

// TestTheManualsNewEngineWorks follows "Adding an engine" in an overlay, which leaves the sources as they are.
func TestTheManualsNewEngineWorks(t *testing.T) {
	t.Parallel()
	browser.Require(t)
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	write := func(content []byte) string {
		name := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(name, content, 0o666); err != nil {
			t.Fatal(err)
		}
		return name
	}

	const list = "analyses/analyses.go"
	replaced := map[string]string{filepath.Join(root, list): write([]byte(strings.NewReplacer(
		"import (\n", "import (\n\"github.com/shardbook/shardbook/analyses/internal/engines/checkpoint\"\n",
		"[]*engine.Engine{\n", "[]*engine.Engine{\ncheckpoint.Engine,\n",
	).Replace(read(list))))}
	for _, file := range regexp.MustCompile("(?s)```go title=\"(.*?)\"\n(.*?)```").FindAllStringSubmatch(read("content/docs/architecture.md"), -1) {
		replaced[filepath.Join(root, file[1])] = write([]byte(file[2]))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replaced}) // it holds only text

	command := exec.CommandContext(t.Context(), "go", "test", "-overlay", write(overlay), "-vet=off", "-v",
		"-run", "^TestExamples$|^TestEachEngineRunsWithOnlyItsOwnPart$/^checkpoint$|^TestEveryChartOfEveryEngineDraws$/^checkpoint$",
		"./analyses", "./generator/live", "./generator/internal/browser")
	command.Dir = root
	output, _ := command.CombinedOutput() // one of the tests must fail
	for _, line := range []string{
		"--- PASS: TestExamples",
		"--- PASS: TestEveryChartOfEveryEngineDraws/checkpoint",
		"the committed module is out of date", // until the last step, go generate
	} {
		if !strings.Contains(string(output), line) {
			t.Fatalf("the tests did not print %q:\n%s", line, output)
		}
	}
}
