"""The one pyfunc wrapper. MLflow stores this file with each model, beside a copy of `models`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import mlflow
import pandas as pd
from mlflow.exceptions import MlflowException


class ServedModel(mlflow.pyfunc.PythonModel):
    def load_context(self, context: Any) -> None:
        load = resolve_name(context.model_config["loader"])
        self.model = load(Path(context.artifacts["forecaster"]))

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        try:
            return self.model.answer(model_input)
        except ValueError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None


mlflow.models.set_model(ServedModel())
