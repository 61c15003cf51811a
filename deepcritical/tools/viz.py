"""The visualisation server: a chart's description in, its drawings out."""

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from deepcritical.charts import Chart, Figure


def server() -> MCPServer:
    tools = MCPServer("viz", log_level=None)

    @tools.tool()
    def draw_chart(chart: Chart) -> Figure:
        """Draw a chart of points, lines, areas and labels, as Plotly JSON and as SVG."""
        try:
            return Figure.of(chart)
        except ValueError as error:
            raise ToolError(f"The chart cannot be drawn: {error}. Correct its marks or axes.") from None

    return tools
