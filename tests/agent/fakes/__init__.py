from tests.agent.fakes.anthropic import Anthropic
from tests.agent.fakes.chat import Chat
from tests.agent.fakes.gemini import Gemini
from tests.agent.fakes.ollama import Ollama
from tests.agent.fakes.responses import Responses

FORMATS = [Chat, Responses, Anthropic, Gemini, Ollama]
