"""nbgrader for this course. Copy this file into the folder in which you run nbgrader."""

import os

c = get_config()  # noqa: F821 (nbgrader provides it)

# A cell that runs out of time is stopped, and right answers lose their points with it. The default
# of 30 seconds is too short for a cell that trains a model while a class is at work.
c.Execute.timeout = 600
c.Execute.startup_timeout = 600
# How long a cell's output may lag behind its end. The default is 4 seconds.
c.Execute.iopub_timeout = 120

# The kernels inherit this. Otherwise each takes every core, and fights the students for them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Your own trial of an assignment leaves a record, which would answer the students' predictions.
c.CourseDirectory.ignore.append("progress-*.jsonl")
