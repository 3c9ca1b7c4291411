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
            return self.model.answer(self._records(model_input))
        except ValueError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def _records(self, given: pd.DataFrame) -> pd.DataFrame:
        """Undo what MLflow's reading of a request does to it."""
        if given.columns.empty:
            fields = ", ".join(self.model.request_columns)
            raise ValueError(f"The request has no field that the model takes. Use {fields}.")
        is_list = given.map(pd.api.types.is_list_like).to_numpy(bool)
        if is_list.any():
            # `inputs` as a list for each field arrives as one record that holds the lists.
            if len(given) > 1 or not is_list.all():
                raise ValueError("A field takes one value, and not a list.")
            return self._records(pd.DataFrame({name: list(given[name].iloc[0]) for name in given}))
        # One null makes a column of whole numbers decimal, and train 301 would become "301.0".
        for name, own in given.select_dtypes(float).items():
            if (own.dropna() % 1 == 0).all():
                whole = [value if pd.isna(value) else int(value) for value in own]
                given = given.assign(**{name: pd.Series(whole, own.index, object)})
        return given


mlflow.models.set_model(ServedModel())
