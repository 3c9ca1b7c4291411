"""Requests to Gemini: many texts in each, a few at a time, within the run's budget."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import pandas as pd
from google import genai
from google.genai import errors, types

from models.coding.nomenclatures import Nomenclature
from quayline.gemini import prompt
from quayline.gemini.budget import Budget, Usage
from quayline.settings.coding import GeminiSettings

KEY_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
# Thinking counts against the limit on output, and is paid for as output.
THINKING_TOKENS, TOKENS_PER_ANSWER = 2_048, 100
# The service sets no limit on searches, so this is an allowance.
SEARCHES_PER_TEXT = 2
# A service that keeps talking nonsense should not be paid up to the cap every night.
MOST_USELESS_REPLIES_IN_A_ROW = 20


@dataclass
class Outcome:
    """``is_refused`` means that asking again will not help until somebody acts."""

    unanswered: int
    usage: Usage = field(default_factory=Usage)
    causes: list[str] = field(default_factory=list)
    is_refused: bool = False

    def blame(self, cause: str) -> None:
        if cause not in self.causes:
            self.causes.append(cause)


@dataclass(frozen=True)
class _Reply:
    usage: Usage
    answered: int = 0
    fault: str = ""
    may_be_one_text: bool = False
    ends_the_run: bool = False
    is_refusal: bool = False


def ask(
    settings: GeminiSettings,
    scheme: Nomenclature,
    rounds: Sequence[pd.Series],
    budget: Budget,
    deposit: Callable[[pd.DataFrame], None],
) -> Outcome:
    """Ask for the codes of texts, and hand each good reply to ``deposit`` as it arrives.

    Args:
        rounds: Texts by key. No request mixes two rounds, which may hold the same texts.
    """
    outcome, size = Outcome(unanswered=sum(map(len, rounds))), settings.texts_per_request
    if not any(map(os.environ.get, KEY_VARIABLES)):
        return Outcome(outcome.unanswered, causes=["GEMINI_API_KEY is not set"], is_refused=True)
    client = _client(settings)
    caller = _Caller(client, settings, scheme, budget, deposit)
    waiting = deque(own.iloc[n : n + size] for own in rounds for n in range(0, len(own), size))
    flying: dict[Future[_Reply], pd.Series] = {}
    useless, has_ended = 0, False
    with client, ThreadPoolExecutor(settings.concurrent_requests) as pool:
        while True:
            while (
                waiting
                and not has_ended
                and len(flying) < settings.concurrent_requests
                and budget.reserve(caller.most(waiting[0]))
            ):
                texts = waiting.popleft()
                flying[pool.submit(caller.call, texts)] = texts
            if not flying:
                break
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                texts, reply = flying.pop(future), future.result()
                budget.settle(caller.most(texts), reply.usage)
                outcome.usage += reply.usage
                outcome.unanswered -= reply.answered
                outcome.is_refused |= reply.is_refusal
                useless = 0 if reply.answered else useless + 1
                has_ended |= reply.ends_the_run or useless >= MOST_USELESS_REPLIES_IN_A_ROW
                if reply.may_be_one_text and len(texts) > 1:
                    # One text that is blocked must not hold the others back night after night.
                    waiting += [texts.iloc[: len(texts) // 2], texts.iloc[len(texts) // 2 :]]
                elif reply.fault:
                    outcome.blame(reply.fault)
    if waiting:
        capped = f"the cap of {settings.most_usd_per_run:g} USD a run was reached"
        if not has_ended or not outcome.causes:
            outcome.blame("too many replies in a row were of no use" if has_ended else capped)
    return outcome


def _client(settings: GeminiSettings) -> genai.Client:
    retries = types.HttpRetryOptions(
        attempts=settings.attempts,
        initial_delay=settings.first_retry_seconds,
        jitter=settings.first_retry_seconds,
    )
    options = types.HttpOptions(
        base_url=settings.base_url,
        timeout=round(settings.timeout_seconds * 1000),
        retry_options=retries,
    )
    # Left unsaid, a variable meant for another program could send the texts to a cloud project.
    return genai.Client(vertexai=False, http_options=options)


@dataclass(frozen=True)
class _Caller:
    client: genai.Client
    settings: GeminiSettings
    scheme: Nomenclature
    budget: Budget
    deposit: Callable[[pd.DataFrame], None]

    @property
    def may_search(self) -> bool:
        return self.settings.search_owners and self.scheme.kind == "owner"

    def config(self, texts: pd.Series) -> types.GenerateContentConfig:
        return types.GenerateContentConfig(
            system_instruction=prompt.instructions(self.scheme, may_search=self.may_search),
            response_mime_type="application/json",
            response_json_schema=prompt.REPLIES[self.scheme.kind].json_schema(),
            max_output_tokens=THINKING_TOKENS + TOKENS_PER_ANSWER * len(texts),
            tools=[types.Tool(google_search=types.GoogleSearch())] if self.may_search else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )

    def most(self, texts: pd.Series) -> Usage:
        """Return the most that a request can cost: no token is shorter than a byte."""
        config = self.config(texts)
        sent = config.model_dump_json(exclude_none=True) + prompt.message(texts)
        searches = SEARCHES_PER_TEXT * len(texts) * self.may_search
        return self.budget.price(len(sent.encode()), config.max_output_tokens or 0, searches)

    def call(self, texts: pd.Series) -> _Reply:
        try:
            response = self.client.models.generate_content(
                model=self.settings.model, contents=prompt.message(texts), config=self.config(texts)
            )
        except errors.APIError as error:
            fault = f"it answered {error.code}, {str(error.message)[:200].rstrip('.')}"
            is_refusal = error.code < 500 and error.code not in (408, 429)
            return _Reply(Usage(requests=1), fault=fault, ends_the_run=True, is_refusal=is_refusal)
        except Exception as error:
            # The SDK passes on the errors of whichever HTTP library it finds. The request may
            # have been served, and so is counted at its most.
            lost = Usage(requests=1, cost_usd=self.most(texts).cost_usd)
            return _Reply(lost, fault=f"no reply came ({type(error).__name__})", ends_the_run=True)

        usage = self._usage(response) or self.most(texts)
        finish = response.candidates[0].finish_reason if response.candidates else None
        blocked = response.prompt_feedback and response.prompt_feedback.block_reason
        if stop := blocked or (finish != types.FinishReason.STOP and finish):
            return _Reply(
                usage, fault=f"a reply was stopped for {stop.value}", may_be_one_text=True
            )
        answers = prompt.read_reply(response.text or "", texts, self.scheme.kind)
        if answers is None:
            return _Reply(usage, fault="a reply did not follow the schema")
        if len(answers):
            self.deposit(answers)
        return _Reply(usage, len(answers), "a reply left some out" * (len(answers) < len(texts)))

    def _usage(self, response: types.GenerateContentResponse) -> Usage | None:
        if not (used := response.usage_metadata):
            return None
        grounding = response.candidates[0].grounding_metadata if response.candidates else None
        return self.budget.price(
            (used.prompt_token_count or 0) + (used.tool_use_prompt_token_count or 0),
            (used.candidates_token_count or 0) + (used.thoughts_token_count or 0),
            len((grounding and grounding.web_search_queries) or []),
        )
