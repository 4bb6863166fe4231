package plan

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan/hfconfig"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
)

// A config is what a config.json says of a model.
type config struct{ hfconfig.Model }

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	name := p.Text("model")
	if _, builtIn := model.ModelNamed(name); builtIn || !p.Has("model") {
		return nil, nil
	}
	matches, err := files.Match(name)
	switch {
	case err != nil && strings.Contains(strings.ToLower(name), ".json"):
		return nil, diag.Key("model", "%v", err)
	case err != nil:
		return nil, unknownModel(name)
	case len(matches) > 1:
		matches = slices.DeleteFunc(matches, func(match string) bool { return path.Base(match) != "config.json" })
	}
	if len(matches) != 1 {
		return nil, diag.Key("model", "%q holds %d files called config.json; name one file", name, len(matches))
	}
	text, err := input.ReadText(files, matches[0])
	if err != nil {
		return nil, err
	}
	read, err := hfconfig.Read(matches[0], text)
	if err != nil {
		return nil, err
	}
	return &config{*read}, nil
}

func unknownModel(name string) error {
	// A name on the Hugging Face Hub ends in much the same as ours.
	short := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(path.Base(name)), "meta-"), "-instruct")
	// Versions and sizes differ by a digit, so the nearest spelling is often another model.
	alike := slices.DeleteFunc(model.ModelNames(), func(known string) bool { return !sameFamilyAndSize(short, known) })
	hint := "; choose from " + strings.Join(model.ModelNames(), ", ")
	if len(alike) == 1 {
		hint = fmt.Sprintf("; did you mean %q?", alike[0])
	} else if len(alike) > 1 {
		hint = diag.SuggestOrList(short, alike)
	}
	return diag.Key("model", "model %q is neither a built-in name nor a readable config.json%s", path.Base(name), hint)
}

// modelName captures the family, major version and size of a name such as "llama-3.1-70b".
var modelName = regexp.MustCompile(`^([a-z]+)\W*(?:(\d)[\d.]*\W+)?([\dx]+b)?`)

func sameFamilyAndSize(written, known string) bool {
	got, want := modelName.FindStringSubmatch(written), modelName.FindStringSubmatch(known)
	for i := 1; i < len(got); i++ {
		if got[i] != "" && got[i] != want[i] {
			return false
		}
	}
	return got != nil
}

// Pack implements engine.Dataset.
func (c *config) Pack(param.Set) ([]byte, []string, error) {
	packed, err := json.Marshal(c)
	return packed, []string{"the model's shape"}, err
}

func unpack(packed []byte) (engine.Dataset, error) {
	var c config
	return &c, json.Unmarshal(packed, &c)
}
