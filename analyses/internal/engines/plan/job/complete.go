package job

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/factor"
	"github.com/shardbook/shardbook/analyses/param"
)

const (
	// mostNodes bounds the search for a cluster on which a layout can start.
	mostNodes = 4096
	// largest keeps products of sizes from overflowing. The plan refuses a larger size later.
	largest = 1 << 20
	// mostTokens is the limit of the key tokens.
	mostTokens = 1e18
)

// Complete returns the job with the author's keys applied. It adds the values that depend on both, such as a batch
// that is stated per rank. It marks the values that neither sets as assumed. Usual returns the plan's default for a
// key, after the known keys have been set.
func (j *Job) Complete(given param.Table, usual func(known param.Table, key string) any) (*Job, error) {
	c := *j
	c.Origins = maps.Clone(j.Origins)
	c.yieldTo(given)
	if err := c.refuseUnknown(); err != nil {
		return nil, err
	}
	plan := completion{Job: &c, given: given, usual: usual}
	plan.dropInapplicable()
	if plan.get("hidden") == nil {
		plan.assume("model")
	}
	plan.assume("gpu", "seq_len", "micro_batch")
	plan.stages()
	if err := plan.cluster(); err != nil {
		return nil, err
	}
	if each := c.size(accumulation); each > 0 && plan.get("global_batch") == nil {
		gpus := plan.count("nodes") * plan.count("gpus_per_node")
		replicas := max(1, gpus/plan.instance())
		c.derive("global_batch", each*plan.count("micro_batch")*replicas, accumulation, fmt.Sprintf("for each of %d replicas", replicas))
	}
	plan.assume("global_batch")
	plan.tokens()
	c.Keys = c.Keys.Without(totalGPUs, accumulation, layersPerStage, extraLayers, steps)
	return &c, nil
}

// standsFor names the key that each count is for.
var standsFor = map[string]string{
	totalGPUs: "nodes", accumulation: "global_batch", layersPerStage: "virtual_stages", extraLayers: "virtual_stages", steps: "tokens",
}

func (j *Job) yieldTo(given param.Table) {
	for _, entry := range j.Keys {
		own := given.Get(cmp.Or(standsFor[entry.Key], entry.Key))
		switch origin := j.Origins[entry.Key]; {
		case own == nil && (given.Get("model") == nil || !slices.Contains(ShapeKeys, entry.Key)):
		case origin.Basis != Stated || standsFor[entry.Key] != "":
			j.Keys = j.Keys.Without(entry.Key)
		case param.Format(own) != param.Format(entry.Value):
			j.Origins[entry.Key] = Origin{Replaced, origin.Source}
		}
	}
	// A complete shape can be given instead of a model.
	if given.Get("layers") != nil && given.Get("hidden") != nil && given.Get("heads") != nil && j.Origins["model"].Basis == Unknown {
		j.Keys = j.Keys.Without("model")
	}
}

// InForce gives the keys that the author did not replace.
func (j *Job) InForce() param.Table {
	return slices.DeleteFunc(slices.Clone(j.Keys), func(e param.Entry) bool { return j.Origins[e.Key].Basis == Replaced })
}

func (j *Job) refuseUnknown() error {
	var keys, reasons []string
	add := func(list *[]string, item string) {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	for _, entry := range j.Keys {
		if origin := j.Origins[entry.Key]; origin.Basis == Unknown {
			add(&keys, cmp.Or(standsFor[entry.Key], entry.Key))
			add(&reasons, origin.Source)
		}
	}
	if keys == nil {
		return nil
	}
	cure := "write " + strings.Join(keys, ", ") + " beside job"
	if keys[0] != "model" && slices.Contains(ShapeKeys, keys[0]) {
		cure += " (model can stand for the shape)"
	}
	return diag.Key("job", "the job cannot be read in full: %s; %s, or add the run's log or the files that set them to job", strings.Join(reasons, "; "), cure)
}

// derive sets a key from one of the counts.
func (j *Job) derive(key string, value any, count, how string) {
	origin := j.Origins[count]
	j.put(key, value, origin.Basis, origin.Source+", "+how)
}

// A completion is the state of turning a job into a complete plan.
type completion struct {
	*Job
	given param.Table
	usual func(known param.Table, key string) any
}

func (c completion) get(key string) any {
	if value := c.given.Get(key); value != nil {
		return value
	}
	return c.InForce().Get(key)
}

func (c completion) usually(key string) any { return c.usual(c.InForce(), key) }

// count gives a key that is a size, or the plan's default for it.
func (c completion) count(key string) int {
	value := c.get(key)
	if value == nil {
		value = c.usually(key)
	}
	size, _ := value.(int)
	return min(max(1, size), largest)
}

// instance and expertInstance count the GPUs that one copy of the model needs.
func (c completion) instance() int { return c.count("tp") * c.count("cp") * c.count("pp") }

func (c completion) expertInstance() int {
	etp, _ := c.get("etp").(int)
	return min(max(1, cmp.Or(etp, c.count("tp"))), largest) * c.count("ep") * c.count("pp")
}

func (c completion) assume(keys ...string) {
	for _, key := range keys {
		if c.get(key) == nil {
			c.put(key, c.usually(key), Assumed, "the job does not say")
		}
	}
}

// dropInapplicable lets a key beside the job switch a feature off without naming all its parts.
func (c completion) dropInapplicable() {
	if c.given.Get("pp") == 1 {
		c.Keys = c.Keys.Without("virtual_stages", "strategy")
	}
	if c.get("recompute") != "selective" {
		c.Keys = c.Keys.Without("recompute_modules")
	}
}

func (c completion) stages() {
	if each, pp := c.size(layersPerStage), c.count("pp"); each > 0 && pp > 1 {
		stages := (c.count("layers") + c.size(extraLayers) + each - 1) / each
		c.derive("virtual_stages", max(1, stages/pp), layersPerStage, fmt.Sprintf("with %d in a stage", each))
	}
}

func (c completion) tokens() {
	batch, _ := c.get("global_batch").(int)
	length, _ := c.get("seq_len").(int)
	if tokens := float64(c.size(steps)) * float64(batch) * float64(length); tokens >= 1 && tokens <= mostTokens {
		c.derive("tokens", tokens, steps, fmt.Sprintf("with %d sequences in a step", batch))
	}
}

// cluster settles nodes and gpus_per_node.
func (c completion) cluster() error {
	sizes := []int{c.count("gpus_per_node")}
	if c.get("gpus_per_node") == nil {
		sizes = slices.Clone(factor.Divisors(sizes[0]))
		slices.Reverse(sizes)
	}
	reason := "the job does not say"
	// Many scripts default to one node, and expect Slurm or the environment to set the real number.
	if c.given.Get("nodes") == nil && c.size("nodes") == 1 && max(c.instance(), c.expertInstance()) > sizes[0] {
		reason, c.Keys = "the layout needs more than the one node of "+c.Origins["nodes"].Source, c.Keys.Without("nodes")
	}
	nodes, perNode := c.count("nodes"), sizes[0]
	if gpus := c.size(totalGPUs); gpus > 0 && c.get("nodes") == nil {
		i := slices.IndexFunc(sizes, func(size int) bool { return gpus%size == 0 })
		if i < 0 {
			return diag.Key("gpus_per_node", "the job's %d GPUs do not fill nodes of %d; change gpus_per_node, or give nodes", gpus, perNode)
		}
		perNode = sizes[i]
		c.derive("nodes", gpus/perNode, totalGPUs, fmt.Sprintf("for %d GPUs", gpus))
	} else if c.get("nodes") == nil {
		nodes, perNode = c.nearestCluster(nodes, sizes)
		c.put("nodes", nodes, Assumed, reason)
	}
	if c.get("gpus_per_node") == nil {
		c.put("gpus_per_node", perNode, Assumed, "the job does not say")
	}
	return nil
}

// nearestCluster finds a cluster on which the layout can start: the usual one, or else the
// largest below it, or else the smallest above it.
func (c completion) nearestCluster(usual int, sizes []int) (nodes, perNode int) {
	instance, pp, micro, interleaved := c.instance(), c.count("pp"), c.count("micro_batch"), c.count("virtual_stages") > 1
	experts := c.expertInstance()
	batch, _ := c.get("global_batch").(int)
	starts := func(gpus int) bool {
		round := gpus / instance * micro
		return gpus%instance == 0 && gpus%experts == 0 && batch%round == 0 && (!interleaved || batch/round%pp == 0)
	}
	for _, size := range sizes {
		for nodes := usual; nodes > 0; nodes-- {
			if (size == sizes[0] || nodes == 1) && starts(nodes*size) {
				return nodes, size
			}
		}
	}
	for nodes := usual; nodes <= mostNodes; nodes++ {
		if starts(nodes * sizes[0]) {
			return nodes, sizes[0]
		}
	}
	return usual, sizes[0]
}
