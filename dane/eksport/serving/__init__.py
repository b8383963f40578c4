"""The assistant as a service. It keeps no conversation: each request brings its own.

command     the flags, and starting the server
assistant   one turn of the student's code, after the turns that a request tells of
pending     that turn, followed from the event loop
threads     its thread, and its time limit
web         the routes, and who may call them
chat_page   what the page in `page/` calls
openai_api  /v1/chat/completions and /v1/models
messages    the conversation in a request
mcp_tools   search and answering over MCP
"""
