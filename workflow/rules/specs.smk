# A spec is all that decides a job's outputs, beside its inputs. Snakemake reruns a job whose spec
# changes. It does not track a parameter whose function takes `output`, such as a device.


def spec(stage, *modules, **arguments):
    """One JSON string: Snakemake ignores objects, and compares parameters without their names."""
    code = code_digest(launch.module_of(stage), *modules)
    return json.dumps({"stage": stage, "arguments": arguments, "code": code}, sort_keys=True)


@one_message()
def module_in(experiment, file):
    if not source_file(name := catalogue.module(experiment, file)):
        raise InputError(f"There is no such target, because {experiment} has no {file}.py.")
    return name


def call(stage, wildcards, file, function, settings, **more):
    """The spec of a job that calls an experiment's function with its slice of the settings."""
    code, settings = module_in(wildcards.experiment, file), settings.model_dump(mode="json")
    return spec(stage, code, module=code, function=function, settings=settings, **more)


def data_spec(wildcards):
    """The readers of users' tables enter the digest only of a job that has such a table."""
    file = "supplied" if users_tables(wildcards) else "data"
    return call("data", wildcards, file, "make", settings_of(wildcards).data)


@one_message()
def train_spec(wildcards):
    settings, group = settings_of(wildcards), wildcards.group
    seeds = CONFIG.seeds_in(settings, f"{group}/{wildcards.seeds}")
    shard = {"group": group, "seeds": [seeds.start, seeds.stop]}
    return call("train", wildcards, "train", "train", settings.groups()[group], **shard)


def measure_spec(analysis, wildcards):
    reads = {"takes_files": bool(analysis.files), "skips": analysis.skips}
    settings = settings_of(wildcards).measure
    return call("measure", wildcards, analysis.module, analysis.name, settings, **reads)


def panel_spec(wildcards):
    ((name, panel),) = mosaic_of(wildcards)
    code, heading = catalogue.module(name, panel.module), f"{panel.letter}   {panel.title}".strip()
    caveat = choose(ORIGINS, wildcards.preset, "preset").caveat(name, panel)
    look = {"heading": heading, "size": panel.size, "caveat": caveat}
    return spec("draw", code, module=code, function=panel.id, **look)


def figure_spec(wildcards):
    return spec("assemble", layout=catalogue.layout(mosaic_of(wildcards)))


def verdicts_spec(wildcards):
    code = module_in(wildcards.experiment, "claims")
    names, preset = MANIFESTS[wildcards.experiment].claim_tables, PRESETS[wildcards.preset]
    return spec("verdicts", code, module=code, names=names, decide=preset.decides_claims)


def report_spec(wildcards):
    modules = [catalogue.module(n, part) for n in CONFIG.chosen for part in ("MANIFEST", "claims")]
    origins = choose(ORIGINS, wildcards.preset, "preset")
    templates = sorted(source_file(launch.module_of("report")).parent.glob("*.*"))
    return spec(
        "report",
        *modules,
        preset=wildcards.preset,
        caveat=origins.preset.caveat,
        experiments=CONFIG.chosen,
        settings={name: origins.ours[name] for name in CONFIG.chosen},
        departures={name: origins.departures(name) for name in CONFIG.chosen},
        overlay=origins.overlay(CONFIG.chosen),
        templates=fingerprint(p.read_text("utf-8") for p in templates if p.suffix != ".py"),
    )
