"""The one pyfunc wrapper. MLflow stores this file with each model, beside a copy of `models`."""

from pathlib import Path
from typing import Any

import mlflow
from mlflow.exceptions import MlflowException

from models.catalog import problem_named
from models.forecasting.forecaster import Forecaster
from models.forecasting.serving import answer


class ServedModel(mlflow.pyfunc.PythonModel):
    def load_context(self, context: Any) -> None:
        self.forecaster = Forecaster.load(Path(context.artifacts["forecaster"]), problem_named)

    # MLflow would take annotations here as a second signature, and warn about them.
    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        try:
            return answer(self.forecaster, model_input)
        except ValueError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None


mlflow.models.set_model(ServedModel())
