package job

import (
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
)

// Read has no readers in the browser, where a Job comes from the build.
func Read(engine.Files, []string) (*Job, error) {
	return nil, diag.Key("job", "a job's files are read only when the site is built, so this change needs a new build")
}
