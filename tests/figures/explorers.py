from pca_exercises.figures import clouds, judgement, theory

EXPLORERS = {
    name: make
    for module in (clouds, theory, judgement)
    for name, make in vars(module).items()
    if name.endswith("_explorer")
}
