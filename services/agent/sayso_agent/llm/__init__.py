"""Calling language models. Only this package imports LiteLLM."""

import os

# LiteLLM reads these on import. Without them it fetches files, loads .env, and downloads images that a model names.
os.environ.update(
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_MODE="PRODUCTION",
    LITELLM_LOG="CRITICAL",
    MAX_IMAGE_URL_DOWNLOAD_SIZE_MB="0",
    DISABLE_AIOHTTP_TRUST_ENV="True",
)
