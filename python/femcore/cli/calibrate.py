"""`femcore calibrate`."""

import typer

from femcore.cli.shared import (
    ModelOption,
    ModelOutputOption,
    RatingsArgument,
    ScaleOption,
    check_output,
    open_ratings,
    show_progress,
)


def calibrate(
    ratings: RatingsArgument,
    output: ModelOutputOption,
    model: ModelOption = "default",
    scale: ScaleOption = None,
) -> None:
    """Fit a model to your own listeners' ratings, on top of an existing one."""
    from femcore.training import calibration

    table = open_ratings(ratings, scale)
    check_output(output, ratings, model, *table.paths)
    result = calibration.calibrate(table, model=model, progress=show_progress)
    figures = {
        "squared error before": result.mse_before,
        "squared error after, each speaker left out": result.mse_after,
        "squared error of a listener against the others": result.listeners.mse,
        "r of a listener against the others": result.listeners.inter,
    }
    for name, value in figures.items():
        print(f"{name:<48}{'-' if value is None else f'{value:.3f}':>7}")
    if result.model is None:
        print(f"{result.verdict}; nothing was written")
        raise typer.Exit(1)
    result.model.save(output)
    print(f"{result.verdict}: wrote {output}, hash {result.model.hash}")
