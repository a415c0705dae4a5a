from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

schema = SpectacularJSONAPIView.as_view()
reference = SpectacularSwaggerSplitView.as_view(template_name="api_docs.html")
