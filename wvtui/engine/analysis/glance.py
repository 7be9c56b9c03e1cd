from wvtui.engine.vectors.model import Model


def quick_scores(model: Model) -> dict[str, float]:
    return {}
