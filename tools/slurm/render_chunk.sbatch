#!/bin/bash
#SBATCH --job-name=wave-scene
#SBATCH --output=wave-scene-%A_%a.log
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --requeue
#
# Renders a shot as a job array, each task an equal share of the frames:
#
#     sbatch --array=0-9 --cpus-per-task=8 render_chunk.sbatch shot.blend 1 250
#
# The file's output must be pictures, in a folder that all nodes share.
# BLENDER names the program. BAKED=1 says that the file is baked, and needs no add-on.
set -euo pipefail

if (($# != 3)) || [[ ! "$2 $3" =~ ^[0-9]+\ [0-9]+$ || -z "${SLURM_ARRAY_TASK_ID:-}" ]]; then
    echo "Usage: sbatch --array=0-9 render_chunk.sbatch FILE.blend FIRST LAST" >&2
    exit 2
fi
tasks=$((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1))
task=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
if ((tasks != SLURM_ARRAY_TASK_COUNT)); then
    echo "The array must be one range without gaps, such as --array=0-9." >&2
    exit 2
fi
export FIRST=$((10#$2)) LAST=$((10#$3)) TASK=$task TASKS=$tasks

# Without the add-on, Blender would render frozen water and report success.
guard='import bpy, os
assert os.environ.get("BAKED") == "1" or hasattr(bpy.types.Object, "wave_scene"), "Wave Scene is not enabled here"
assert not bpy.context.scene.render.is_movie_format, "Set the output to pictures"
# A task that is run again may have left half a frame.
bpy.context.scene.render.use_overwrite = True
first, last, task, tasks = (int(os.environ[name]) for name in ("FIRST", "LAST", "TASK", "TASKS"))
frames = range(first, last + 1, bpy.context.scene.frame_step)
share = frames[len(frames) * task // tasks : len(frames) * (task + 1) // tasks]
# More tasks than frames.
share or os._exit(0)
bpy.context.scene.frame_start, bpy.context.scene.frame_end = share[0], share[-1]'

exec "${BLENDER:-blender}" -b "$1" --threads "${SLURM_CPUS_PER_TASK:-0}" \
    --python-exit-code 1 --python-expr "$guard" -a
