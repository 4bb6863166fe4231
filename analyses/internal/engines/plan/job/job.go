// Package job turns a training job's own files into the keys of a plan.
//
//  1. Each file is reduced to settings: names with values, as its framework spells them.
//     Scripts are followed by package shell, and never run.
//  2. The settings are translated into a [Job], with each framework's rules and defaults.
//  3. [Job.Complete] puts the author's keys over the job's, and works out what depends on both.
//
// Only the last step is part of the browser's engine. A Job is published, so it holds numbers,
// choices, and the names of the files and of the settings that it knows, but no other text of theirs.
package job

import (
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
)

// A Job is what some files say of a training run.
type Job struct {
	Framework string
	// Keys holds keys of the plan, and the counts named below. An unknown one has no value.
	Keys    param.Table
	Origins map[string]Origin
	// Details holds the parts of the model that have no key, such as latent attention.
	Details model.Shape
	// Doubts are reasons why the files may not be the whole job.
	Doubts []string
	// Unmodelled lists the settings that change memory or time, and that the estimate leaves out.
	Unmodelled []Remark
}

// The frameworks of a job.
const (
	Megatron  = "Megatron-LM"
	NeMo      = "NeMo"
	Titan     = "torchtitan"
	DeepSpeed = "DeepSpeed"
)

// Counts that a job may state in place of a key, which then depends on the rest of the plan.
const (
	totalGPUs      = "gpus"             // for nodes
	accumulation   = "microbatches"     // for global_batch
	layersPerStage = "layers_per_stage" // for virtual_stages
	extraLayers    = "extra_layers"     // the embedding and the loss, where they count as layers of a stage
	steps          = "steps"            // for tokens
)

// A Basis says how sure a value is.
type Basis string

// The bases.
const (
	Stated   Basis = "taken"
	Default  Basis = "default" // the framework's own, for a setting that the job leaves out
	Assumed  Basis = "assumed"
	Unknown  Basis = "unknown"
	Replaced Basis = "replaced" // by a key beside job
)

// An Origin says where a value comes from.
type Origin struct {
	Basis  Basis
	Source string // a setting with its file and line, or a reason
}

// A Remark names a setting, and says what the estimate does instead.
type Remark struct{ Source, Text string }

// ShapeKeys are the keys that a model beside the job replaces.
var ShapeKeys = []string{
	"model", "layers", "hidden", "heads", "kv_heads", "head_dim", "ffn", "vocab", "gated_mlp", "tied_embeddings",
	"experts", "experts_per_token", "expert_ffn", "shared_expert_ffn", "dense_layers",
}

func (j *Job) put(key string, value any, basis Basis, source string) {
	j.Keys = j.Keys.With(param.Entry{Key: key, Value: value})
	j.Origins[key] = Origin{basis, source}
}

// size gives a key that is a count, or 0.
func (j *Job) size(key string) int {
	size, _ := j.Keys.Get(key).(int)
	return size
}
