#!/bin/bash
# A synthetic job, written for this example.
#SBATCH --nodes=8
#SBATCH --gres=gpu:h100:8

srun torchrun --nnodes "$SLURM_NNODES" --nproc-per-node 8 pretrain_gpt.py \
  --num-layers 32 --hidden-size 4096 --ffn-hidden-size 14336 --vocab-size 128256 \
  --num-attention-heads 32 --group-query-attention --num-query-groups 8 \
  --swiglu --normalization RMSNorm --position-embedding-type rope \
  --disable-bias-linear --untie-embeddings-and-output-weights --use-flash-attn \
  --tensor-model-parallel-size 2 --sequence-parallel \
  --use-distributed-optimizer --overlap-grad-reduce --overlap-param-gather \
  --seq-length 8192 --micro-batch-size 1 --global-batch-size 256 --train-iters 300 --bf16
