package leaderboard

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

func TestADatasetNamesTheWorkloadUnlessItIsAPath(t *testing.T) {
	for dataset, isShown := range map[string]bool{"sharegpt": true, "/mnt/team/chats.json": false, "s3://bucket/chats": false} {
		files := engine.Memory{"f": []byte("model,dataset,decode_tps\na," + dataset + ",10\nb,other,20\n")}
		view, err := json.Marshal(enginetest.Run(t, Engine, "data = 'f'", files).View(nil))
		if err != nil || strings.Contains(string(view), dataset) != isShown {
			t.Errorf("%s: shown should be %v; error %v", dataset, isShown, err)
		}
	}
}
