package theme

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/generator/internal/module"
)

// The browser's engine travels as scripts that only hold text, since a page opened from disk can neither fetch a file
// nor start a worker from one. scripts/live/download.ts reads them.

var engineNames = module.Engines()

// WithLive adds controls, and the code of the engine that they run.
func (n Needs) WithLive(engine string) Needs {
	n.Live = true
	if i := slices.Index(engineNames, engine); i >= 0 {
		n.engines |= 1 << i
	}
	return n
}

// engineParts lets a page load the code of only those engines that it has controls for.
func engineParts() (parts []*part) {
	for i, name := range engineNames {
		needed := func(n Needs) bool { return n.engines&(1<<i) != 0 }
		parts = append(parts, &part{name: "engine-" + name, engine: name, needed: needed, timing: onDemand})
	}
	return parts
}

// withModule makes the script that holds a worker's source and the core of the module.
func withModule(worker []byte) []byte {
	source, _ := json.Marshal(string(worker)) // text always encodes
	size := base64.StdEncoding.EncodedLen(len(module.Core))
	script := make([]byte, 0, len(source)+size+64)
	script = fmt.Appendf(script, `self.shardbookEngine={worker:%s,size:%d,module:"`, source, size)
	return append(base64.StdEncoding.AppendEncode(script, module.Core), `"};`...)
}

func enginePartScript(engine string) []byte {
	script := []byte(`(self.shardbookEngineParts??=[]).push("`)
	return append(base64.StdEncoding.AppendEncode(script, module.Part(engine)), `");`...)
}
