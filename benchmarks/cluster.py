"""One Spark job, Parquet in and word counts out, with our column function and with a jieba UDF."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
from pyspark.sql import SparkSession, functions

from benchmarks import common
from cws.integrations.spark import cut

EXECUTORS, FILES = 2, 4


def run(data_dir: Path) -> None:
    def jieba_words(text: str) -> list[str]:
        import jieba

        jieba.setLogLevel(40)
        return jieba.lcut(text)

    os.environ |= {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_SCALA_VERSION": "2.13",
    }
    os.environ["SPARK_HOME"] = os.path.dirname(pyspark.__file__)
    lines = common.paragraphs(data_dir)
    builder = SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,2048]")
    with (
        builder.config("spark.ui.enabled", False).getOrCreate() as spark,
        tempfile.TemporaryDirectory() as folder,
    ):
        for part in range(FILES):
            pq.write_table(pa.table({"text": lines[part::FILES]}), Path(folder, f"{part}.parquet"))
        frame = spark.read.parquet(folder)
        columns = cut("text"), functions.udf(jieba_words, "array<string>")("text")
        jobs = [
            partial(lambda c: frame.agg(functions.sum(functions.size(c))).collect(), c)
            for c in columns
        ]
        ours, theirs = common.race(dict(enumerate(jobs)), 3).values()
    megabytes = sum(len(line.encode()) for line in lines) / 1e6
    common.print_table(
        common.RATIO_TITLES,
        [
            common.ratio_row(
                f"{megabytes:.0f} MB on {EXECUTORS} executors", ours, "a jieba UDF", theirs, "s"
            )
        ],
    )
    core_hours = 1e6 / megabytes * ours * EXECUTORS / 3600
    print(f"Estimate for 1 TB at this rate: {core_hours:.0f} core-hours.")
