"""A shop's support agent on the openai SDK. It knows nothing of dshlite."""

import datetime
import json

from openai import OpenAI

POLICY = "An order can be refunded within 30 days of delivery. A refund takes 5 business days."
ORDERS = {
    "A-1042": {"item": "kettle", "days_since_delivery": 12},
    "B-2077": {"item": "toaster", "days_since_delivery": 45},
}
MOST_STEPS = 5

client = OpenAI()


def lookup_order(order_id):
    """Find an order by its ID."""
    return ORDERS.get(order_id, {"error": "there is no such order"})


def issue_refund(order_id):
    """Refund an order that the policy allows to be refunded."""
    return {"refunded": order_id}


TOOLS = {tool.__name__: tool for tool in (lookup_order, issue_refund)}


def describe(tool):
    parameters = {"type": "object", "properties": {"order_id": {"type": "string"}}}
    function = {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters}
    return {"type": "function", "function": function}


def answer(question):
    today = datetime.date.today().isoformat()
    messages = [
        {
            "role": "system",
            "content": f"You are a shop's support agent. Today is {today}. {POLICY}",
        },
        {"role": "user", "content": question},
    ]
    tools = [describe(tool) for tool in TOOLS.values()]
    for _ in range(MOST_STEPS):
        reply = client.chat.completions.create(model="gpt-5-mini", messages=messages, tools=tools)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = TOOLS[call.function.name](**json.loads(call.function.arguments))
            messages.append(
                {"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)}
            )
    return "Let me pass you to a colleague."
